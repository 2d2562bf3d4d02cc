"""From events, which have text, to records, which have none. Read this package to know what is kept."""
