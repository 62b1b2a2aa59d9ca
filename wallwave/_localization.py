"""The public names from `localization`: `lazy_loader` loads only from within a package."""

from localization.base import CollapseWarning as CollapseWarning
from localization.base import Localizer as Localizer
from localization.registry import localizer as localizer
from localization.tracking.base import Tracker as Tracker
