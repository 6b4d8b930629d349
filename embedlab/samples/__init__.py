"""The sample complexity of large-margin learning."""
