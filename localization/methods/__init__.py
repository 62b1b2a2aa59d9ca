"""The estimators. Each only composes stages; `localization.registry` names them."""
