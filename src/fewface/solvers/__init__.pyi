from .cluster import run_jobs as run_jobs
