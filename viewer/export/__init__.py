"""Contents as files: CSV, JSON, HTML and Parquet. Pictures are drawn by `viewer.ui`."""
