import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
import transformers

from modeling.ml import hub
from modeling.ml.fast import encoder as encoders
from modeling.ml.fast import pooling
from modeling.ml.interface import ModelError, Runtime

CPU = torch.device("cpu")
PIECES = [("Abogada", "del", "Estado."), ("Juez",), ("\u200b",), ("Ibáñez", "🙂") * 20, ("fue", "socio", "Juez")]


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
def test_states_are_those_of_transformers(encoder, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(encoders, "working_type", lambda device: torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    shape = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.2, **shape)
    reference = transformers.AutoModel.from_config(config).eval()
    reference.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    pieces = [PIECES[0], PIECES[1], PIECES[4]]
    for piece, states in zip(pieces, encoders.Encoder(tmp_path, CPU).encode(pieces), strict=True):
        layers = reference(torch.tensor([tokenizer.encode(" ".join(piece))]), output_hidden_states=True).hidden_states
        torch.testing.assert_close(states.float(), layers[encoders.DEPTH][0, 1:-1], atol=1e-3, rtol=1e-2)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_states_do_not_depend_on_the_batch_to_the_last_bit(encoder, monkeypatch, precision):
    monkeypatch.setattr(encoders, "working_type", lambda device: precision)
    source = encoders.Encoder(encoder, CPU)
    for piece, states in zip(PIECES, source.encode(PIECES * 15), strict=False):
        assert torch.equal(source.encode([piece])[0], states)


def test_quick_states_differ_only_by_rounding(encoder):
    source = encoders.load(encoder, CPU)
    torch.testing.assert_close(
        source.encode_quickly(PIECES * 5, source.tokens(PIECES)), source.encode(PIECES * 5), atol=0.03, rtol=0.02
    )


def test_piece_longer_than_the_encoder_is_not_cut(encoder):
    assert len(encoders.load(encoder, CPU).encode([("x" * 60,) * 10])[0]) == 600


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_damaged_encoder_is_reported(encoder, tmp_path, file):
    shutil.copytree(encoder, tmp_path / "copy")
    (tmp_path / "copy" / file).write_text("{")
    with pytest.raises(ModelError, match="damaged"):
        encoders.load(tmp_path / "copy", CPU)


def test_pooling_gradients_are_right():
    rows = torch.randn(9, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0), requires_grad=True)
    lengths = torch.tensor([5, 0, 1, 3])
    assert torch.autograd.gradcheck(lambda rows: pooling.pool(rows, lengths), rows)
    assert torch.autograd.gradcheck(lambda rows: pooling.nearby_sum(rows, lengths, 2), rows)
    assert torch.autograd.gradcheck(lambda rows: pooling.spread(rows[:4], lengths), rows)


def test_nearby_rows_stop_at_the_end_of_their_run():
    sums = pooling.nearby_sum(torch.tensor([[1.0], [2], [4], [8], [16]]), torch.tensor([3, 2]), 1)
    assert sums.flatten().tolist() == [3, 7, 6, 24, 24]


@pytest.fixture
def remote(monkeypatch, tmp_path, encoder):
    """Stands in for the hub, offering the tiny encoder among files that must not be fetched."""
    remote = SimpleNamespace(files=[*(path.name for path in encoder.iterdir()), "pytorch_model.bin", "modeling.py"])
    remote.fetched, remote.failure = [], None

    def model_info(name, timeout):
        if remote.failure:
            raise remote.failure
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=file) for file in remote.files])

    def download(name, file, tqdm_class):
        with tqdm_class(total=10) as bar:
            bar.update(4)
            bar.update(6)
        remote.fetched.append(file)
        return shutil.copy(encoder / file, tmp_path)

    def cached(name, file):
        return str(tmp_path / file) if file in remote.fetched else None

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    return remote


def test_download_reports_progress_and_takes_only_data(remote):
    steps = []
    hub.fetch("someone/encoder", steps.append)
    assert [(step.phase, step.done, step.total) for step in steps] == [("downloading", 4, 10), ("downloading", 10, 10)]
    assert not {"pytorch_model.bin", "modeling.py"} & set(remote.fetched)


def test_downloaded_encoder_needs_no_network(remote):
    folder = hub.fetch("someone/encoder")
    remote.failure = ConnectionError()
    assert hub.fetch("someone/encoder") == folder


def test_unreachable_hub_is_reported(remote):
    remote.failure = ConnectionError()
    with pytest.raises(ModelError, match="could not be downloaded"):
        hub.fetch("someone/encoder")


def test_encoder_with_only_pickled_weights_is_refused(remote):
    remote.files.remove("model.safetensors")
    with pytest.raises(ModelError, match="safetensors"):
        hub.fetch("someone/encoder")


def test_cancelling_a_download_is_not_taken_for_a_failure(remote):
    with pytest.raises(ZeroDivisionError):
        hub.fetch("someone/encoder", lambda step: 1 / 0)


def test_folder_that_is_no_encoder_is_reported(tmp_path):
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(ModelError):
            hub.fetch(str(folder))


def test_unknown_device_is_reported(tmp_path):
    with pytest.raises(ModelError, match="no device"):
        hub.choose_device(Runtime(tmp_path, "abacus"))
