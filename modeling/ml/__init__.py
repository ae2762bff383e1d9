"""Models, training, SHAP and metrics. Imports neither Django nor Celery."""
