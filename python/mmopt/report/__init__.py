"""The page that mmopt-report writes."""
