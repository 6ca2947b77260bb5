"""to_uvdata.py SUMS.npy OUT.uvh5: carries what `argand correlate --fft N -o SUMS.npy` wrote into pyuvdata.

The recordings must have given their start time and frequency. Put your own site and antennas below.
"""

import sys
from pathlib import Path

import numpy as np
from astropy.coordinates import EarthLocation
from astropy.time import Time
from pyuvdata import Telescope, UVData, utils

SITE = EarthLocation.from_geodetic(lon=6.6, lat=52.9, height=20)
METRES_APART = 0.1056  # From west to east.


def read_uvdata(path: Path) -> UVData:
    frequencies, times, counts = (
        np.load(path.with_suffix(f".{name}.npy")) for name in ("frequencies", "times", "counts")
    )
    antennas = counts.shape[-1]
    sums = np.load(path).reshape(len(times), len(frequencies), antennas, antennas)
    first, second = np.triu_indices(antennas)
    # pyuvdata has a row for each time and baseline, with means and the share of the samples that is in them.
    segments = counts.reshape(len(times), 1, antennas, antennas)
    means = (
        (sums / np.maximum(segments, 1))[..., first, second].transpose(0, 2, 1).reshape(-1, len(frequencies), 1)
    )
    kept = np.broadcast_to(segments[..., first, second].reshape(-1, 1, 1) / segments.max(), means.shape)

    east_north_up = np.outer(np.arange(antennas), [METRES_APART, 0, 0])
    positions = utils.ECEF_from_ENU(east_north_up, center_loc=SITE) - [part.value for part in SITE.geocentric]
    width = abs(frequencies[1] - frequencies[0])
    return UVData.new(
        telescope=Telescope.new(
            name="array",
            instrument="argand",
            location=SITE,
            antenna_positions=dict(enumerate(positions)),
            update_from_known=False,
        ),
        antpairs=list(zip(first.tolist(), second.tolist(), strict=True)),
        times=Time(times, format="unix").jd,
        integration_time=segments.max() / width,
        do_blt_outer=True,
        time_axis_faster_than_bls=False,
        freq_array=frequencies,
        channel_width=width,
        polarization_array=["xx"],
        data_array=means,
        nsample_array=kept.copy(),
        flag_array=kept == 0,
    )


if __name__ == "__main__":
    read_uvdata(Path(sys.argv[1])).write_uvh5(sys.argv[2], fix_autos=True)
