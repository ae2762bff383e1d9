"""The default model: a frozen encoder whose word states are cached, and small heads trained on them."""
