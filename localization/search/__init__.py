"""The search for a scan's best matches. No answer depends on its batch, even in the last bit."""
