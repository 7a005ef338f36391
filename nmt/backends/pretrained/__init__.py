"""Running a pretrained Transformer from Hugging Face with CTranslate2."""
