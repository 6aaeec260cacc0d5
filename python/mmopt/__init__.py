"""Several distinct optima of a slow function, and the archives of mmopt's runs."""
