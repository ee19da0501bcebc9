"""Keys of a GGUF that the converter writes, and that llama.cpp leaves for us to act on."""

QUERY_PROMPT = "docdelta.query_prompt"
DOCUMENT_PROMPT = "docdelta.document_prompt"
COMPOSES_CHARACTERS = "tokenizer.ggml.normalizer.nfc"
"""The tokenizer first brings a text to Unicode's form NFC, which llama.cpp does not do for BPE."""
