import numpy as np
import pytest
import soundfile
import torch

from nmt import NmtError
from nmt.settings.definition import AudioSettings
from nmt.tasks.classes import audio
from nmt.tasks.classes.audio import FLOOR, RATE, LogMel, log_mel, read_clip, with_deltas
from nmt.tasks.classes.speech import ClipVariation, SpeechStates
from nmt.tasks.inputs import media_at
from tests.cues import write_speech_model

CPU = torch.device("cpu")
NOISE = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)


def tone(rate):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)


@pytest.fixture(scope="module")
def speech_model(tmp_path_factory):
    return AudioSettings(network=str(write_speech_model(tmp_path_factory.mktemp("speech"))), layers=(1, 2))


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
@pytest.mark.parametrize(("rate", "gains"), [(8000, [1]), (16_000, [1]), (44_100, [1.5, 0.5])])
def test_every_format_rate_and_layout_gives_the_same_sound(tmp_path, suffix, rate, gains):
    soundfile.write(tmp_path / f"a.{suffix}", tone(rate)[:, None] * gains, rate)
    assert np.abs(read_clip(media_at(tmp_path / f"a.{suffix}")) - tone(RATE)).mean() < 0.02


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_blocks_leave_no_seams(tmp_path, monkeypatch, suffix):
    soundfile.write(tmp_path / f"a.{suffix}", tone(44_100), 44_100)
    whole = read_clip(media_at(tmp_path / f"a.{suffix}"))
    monkeypatch.setattr(audio, "BLOCK", 5000)
    np.testing.assert_allclose(read_clip(media_at(tmp_path / f"a.{suffix}")), whole, atol=1e-3)


def test_a_flac_file_that_does_not_state_its_length(tmp_path):
    soundfile.write(tmp_path / "a.flac", tone(RATE), RATE)
    content = (tmp_path / "a.flac").read_bytes()
    (tmp_path / "a.flac").write_bytes(content[:22] + bytes(4) + content[26:])
    np.testing.assert_allclose(read_clip(media_at(tmp_path / "a.flac")), tone(RATE), atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [([], RATE, "no samples"), ([0, np.nan], RATE, "not numbers"), ([0] * 1801, 1, "limit of 30 minutes")],
)
def test_a_clip_that_cannot_be_used_is_named(tmp_path, samples, rate, message):
    soundfile.write(tmp_path / "a.wav", np.array(samples, np.float32), rate, "FLOAT")
    with pytest.raises(NmtError, match=rf"a\.wav .*{message}"):
        read_clip(media_at(tmp_path / "a.wav"))


def test_log_mel_bands_are_those_of_transformers():
    from transformers.audio_utils import mel_filter_bank, spectrogram

    filters = mel_filter_bank(257, 40, 0, RATE / 2, RATE)
    power = spectrogram(NOISE, np.hamming(400), 400, 160, 512, 2, pad_mode="constant", mel_filters=filters)
    np.testing.assert_allclose(log_mel(NOISE, 40), 10 * np.log10(power.T + FLOOR), atol=1e-3)


def test_deltas_are_the_first_two_derivatives():
    times = np.arange(12, dtype=np.float32)[:, None]
    np.testing.assert_allclose(with_deltas(times**2)[4:-4], [[t**2, 2 * t, 2] for t in range(4, 8)])


def test_the_states_are_the_mean_of_the_whole_networks_named_layers(speech_model):
    from transformers import AutoModel

    values = torch.from_numpy((NOISE - NOISE.mean()) / NOISE.std())[None]
    states = AutoModel.from_pretrained(speech_model.network)(values, output_hidden_states=True).hidden_states
    [found] = SpeechStates(speech_model, CPU)([NOISE])
    np.testing.assert_allclose(found, torch.cat(states[1:3]).mean(dim=0).detach(), atol=3e-3)


@pytest.mark.parametrize("length", [0, 1, 500])
def test_silence_and_a_very_short_clip_give_numbers(speech_model, length):
    for extractor in LogMel(AudioSettings()), SpeechStates(speech_model, CPU):
        [frames] = extractor([np.zeros(length, np.float32)])
        assert len(frames) and np.isfinite(frames).all()


def test_a_network_that_does_not_fit_is_refused(speech_model, tiny_cnn):
    changes = {"reads no waveform": {"network": str(tiny_cnn)}, "has 3 layers": {"layers": (2, 4)}}
    for message, change in (changes | {"other weights": {"sha256": "0"}}).items():
        with pytest.raises(NmtError, match=message):
            SpeechStates(speech_model.model_copy(update=change), CPU)


def test_other_layers_of_the_same_weights_are_cached_apart(speech_model):
    last_only = speech_model.model_copy(update={"layers": (2, 2)})
    assert SpeechStates(last_only, CPU).identity != SpeechStates(speech_model, CPU).identity


def test_training_sees_a_stretch_with_some_frames_and_some_features_blank():
    settings = AudioSettings(features="pretrained", masking=0.5, feature_dropout=0.5)
    frames = np.arange(1, 101, dtype=np.float16)[:, None].repeat(200, axis=1)
    varied = ClipVariation(settings, 40, np.zeros(200))(frames, np.random.default_rng(0))
    rows, columns = np.flatnonzero(varied.any(axis=1)), np.flatnonzero(varied.any(axis=0))
    assert len(varied) == 40 and 20 <= len(rows) < 40 and 80 < len(columns) < 120
    assert np.ptp(varied[np.ix_(rows, columns)] - rows[:, None]) == 0


def test_a_change_of_gain_gives_the_features_of_a_louder_clip():
    settings = AudioSettings(features="log-mel", gain_db=10)
    [frames] = LogMel(settings)([NOISE])
    varied = ClipVariation(settings, 1000, frames[0])(frames, np.random.default_rng(0))
    gain = varied[0, 0] - frames[0, 0]
    assert abs(gain) > 1
    np.testing.assert_allclose(varied, LogMel(settings)([NOISE * 10 ** (gain / 20)])[0], atol=0.05)
