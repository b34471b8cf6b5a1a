"""Writes the Data Exchange files of the tests. In each, the line integral is slice + view/10 + column/100."""
import h5py
import numpy as np

views, slices, columns = np.mgrid[:5, :2, :6]
counts = 100 + 900 * np.exp(-(slices + views / 10 + columns / 100))

with h5py.File("sinogram_order.h5", "w") as f:
    for name, array in {"data": counts, "data_dark": np.full((3, 2, 6), 100.0), "data_white": np.full((3, 2, 6), 1000.0)}.items():
        f[f"exchange/{name}"] = array.swapaxes(0, 1)
    f["exchange/data"].attrs["axes"] = "y:theta:x"
    f["exchange/data_dark"].attrs["axes"] = "y:theta_dark:x"

with h5py.File("acquisition.h5", "w") as f:
    f["exchange/data"], f["exchange/data_white"] = counts, np.zeros((1, 2, 6))
    for name, value in {"flat_fields/flat_field_value": 1000, "dark_fields/dark_field_value": 100,
                        "rotation/rotation_start": -20, "rotation/rotation_step": 30, "rotation/num_angles": 6}.items():
        f[f"process/acquisition/{name}"] = [value]
