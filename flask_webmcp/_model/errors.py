"""What can go wrong when asking a model."""


class ModelError(Exception):
    """The model gave no usable reply. The message is for a person, and never holds the key."""


class ReplyCutOff(ModelError):
    """The endpoint works, but the model did not finish its reply within the room that it has."""
