"""A very small BERT with random weights, so that tests train in moments and need no network."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789.,;:!?()-/'\""
# Whole words give a random encoder something to tell texts apart by. Others are spelled, or unknown.
WORDS = """
a de del el en es fue ha la las los por un una y con desde como trabajo ano anos empresa madrid consejo consejero
consejera banco banca bolsa fondo fondos financiero financiera director directora general presidente presidenta gerente
consultor consultora auditor auditora auditoria cuentas contable fiscal inspector hacienda abogado abogada juez jueza
notario despacho derecho estado socio socia ministro ministra diputado diputada senador alcalde alcaldesa partido
gobierno profesor profesora catedratico catedratica universidad doctor doctora investigador investigadora
"""


def build(folder: Path) -> Path:
    """Writes the encoder into `folder`, which can then be given as `Options.encoder`."""
    entries = [*SPECIAL.values(), *CHARACTERS, *(f"##{character}" for character in CHARACTERS), *WORDS.split()]
    vocabulary = {entry: number for number, entry in enumerate(dict.fromkeys(entries))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[(token, vocabulary[token]) for token in ("[CLS]", "[SEP]")]
    )
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=512, **SPECIAL).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
    return folder
