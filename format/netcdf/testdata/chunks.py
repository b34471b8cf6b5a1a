"""Writes chunks.nc: one sparse grid in several layouts. Run it in this folder."""
import netCDF4
import numpy as np

values = np.zeros((2, 4, 3, 7), "f4")
values[0, 0, 0, 0], values[0, 2, 1, 1:5], values[1, 3, 2, 6], values[1, 1, 0, 3] = 1.5, 2, 3, -1
whole = {"zlib": True, "shuffle": False, "chunksizes": (1, 1, 3, 7)}
layouts = {"whole": whole, "shuffled": whole | {"shuffle": True}, "tiled": whole | {"chunksizes": (1, 2, 2, 7)},
           "big_endian": whole | {"endian": "big"}, "shifted": whole, "unfinished": whole}
with netCDF4.Dataset("chunks.nc", "w") as f:
    axes = [f.createDimension(name, length) for name, length in zip("abcd", values.shape)]
    for name, layout in layouts.items():
        variable = f.createVariable(name, ">f4" if name == "big_endian" else "f4", axes, fill_value=-1, **layout)
        written = 1 if name == "unfinished" else 2
        variable[:written] = values[:written]
    f["whole"].scale_factor, f["shifted"].add_offset = 2.0, 1.0
