"""The evidence that a removal or a loss of values needs before it enters the history."""
