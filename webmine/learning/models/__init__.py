"""The trained models, as JSON files that `webmine train` writes, and the code that applies them."""

# The environment variable that names a folder of models to use in place of the shipped ones.
MODELS_FOLDER = "WEBMINE_MODELS"
