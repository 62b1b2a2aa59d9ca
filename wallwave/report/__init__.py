"""Results as people read them: tables, figures and the self-contained HTML page."""
