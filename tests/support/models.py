# One in each provider's dialect.
MODELS = ["openai/model-a", "anthropic/model-b", "gemini/model-a"]
