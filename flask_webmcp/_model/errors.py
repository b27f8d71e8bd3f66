"""What can go wrong when asking a model."""


class ModelError(Exception):
    """The model gave no usable reply. The message is for a person, and never holds the key."""


class ContextFull(ModelError):
    """The conversation is too long for the model, so asking again will not help."""


class ReplyCutOff(ContextFull):
    """The model read the conversation, but ran out of room before it finished its reply."""
