"""Ask a language model which tools to call, for the inspector and for ``flask webmcp eval``."""

from .chat import Model
from .errors import ContextFull, ModelError, ReplyCutOff
from .reply import arguments_of

__all__ = ["ContextFull", "Model", "ModelError", "ReplyCutOff", "arguments_of"]
