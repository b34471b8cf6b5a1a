import numpy as np
import pytest
from scipy import ndimage

import retrodict


@pytest.mark.parametrize("scale, dtype", [(1, float), (255, np.uint8)])
def test_deblur(scale, dtype):
    sharp = np.kron(np.random.default_rng(1).uniform(0.2, 0.8, (8, 10)), np.ones((8, 8))) * scale
    kernel = np.ones((3, 7)) / 21
    blurred = ndimage.convolve(sharp, kernel).astype(dtype)
    result = retrodict.deblur(blurred, kernel=kernel)
    assert np.std(result.image - sharp) < np.std(blurred - sharp) / 2 and result.image.mean() == pytest.approx(sharp.mean(), rel=0.02)
    assert result.kernel.sum() == pytest.approx(1) and result.report


def test_tomo():
    angles, offsets = np.linspace(0, 180, 30, endpoint=False), np.arange(48) - 23.5
    chords = 2 * np.sqrt(np.maximum(0, 100 - (offsets - 8 * np.cos(np.radians(angles))[:, None]) ** 2))
    result = retrodict.tomo(chords + np.random.default_rng(1).normal(0, 0.1, chords.shape), angles_deg=angles, deviation=True, report=False)
    assert result.image[24, 32] == pytest.approx(1, abs=0.1) and result.image[24, 12] < 0.1
    assert result.deviation.shape == (48, 48) and result._repr_html_() is None
