"""Writes the files in this folder with NumPy, SciPy, h5py and netCDF4. Run it here.

Most hold the same 3 x 4 matrix, so that one test can read them all.
"""
import gzip
import struct
from pathlib import Path

import h5py
import netCDF4
import numpy as np
from scipy import io, sparse

M = np.array([[1., 0, 3, 4], [0, 6, 0, 8], [9, 10, 0, 120]])
CUBE = np.arange(24.).reshape(2, 3, 4)
Y = np.array([.5, np.nan, 2])
STATIONS = ["Wien", "Zürich", "A"]
SYMMETRIC = np.array([[1., 2, 0], [2, 0, 5], [0, 5, 6]])
SKEW = np.array([[0., -2, 0], [2, 0, -5], [0, 5, 0]])


def numpy_files() -> None:
    np.save("plain.npy", M)
    np.save("fortran.npy", np.asfortranarray(CUBE))
    np.savez_compressed("types.npz", fortran=np.asfortranarray(M), mask=M > 0, complex=M + 1j,
                        **{code.replace(">", "big_"): M.astype(code) for code in
                           "f2 f4 i1 i2 i4 i8 u1 u2 u4 u8 >f8 >f4 >i2".split()})
    np.savez("problem.npz", M=M, y=Y, station=STATIONS, sigma=[.1, np.nan, .3],
             start=["2020-04-01 00:00", "2020-04-01 03:00", "2020-04-01 06:00"])
    for layout in ("csr", "csc", "coo", "dia"):
        sparse.save_npz(f"{layout}.npz", sparse.coo_array(M).asformat(layout))


def matlab_files() -> None:
    content = {"M": M, "y": Y[:, None], "station": np.array(STATIONS, dtype=object), "S": sparse.csc_array(M), "cube": CUBE,
               "small": M.astype("u1"), "scan": {"inner": {"M": M.astype("f4")}, "name": "Zürich", "none": np.zeros((0, 0))},
               "runs": np.array([(M * 2,), (M,)], dtype=[("A", object)]), "complex": M + 1j}
    io.savemat("v5.mat", content)
    io.savemat("v7.mat", content, do_compression=True)
    with h5py.File("v73.mat", "w", userblock_size=512) as f:
        def put(name: str, array: np.ndarray, kind: str) -> None:
            f.create_dataset(name, data=array.T).attrs["MATLAB_class"] = np.bytes_(kind)

        put("M", M, "double")
        put("scan/cube", CUBE, "double")
        put("scan/name", np.array([[ord(c) for c in "Zürich"]], "u2"), "char")
        fields = np.empty(2, object)
        fields[:] = [np.frombuffer(b"cube", "S1"), np.frombuffer(b"name", "S1")]
        f["scan"].attrs.create("MATLAB_fields", fields, dtype=h5py.vlen_dtype(np.dtype("S1")))
        put("#refs#/a", M, "double")
        f.create_dataset("cells", data=[[f["#refs#/a"].ref]], dtype=h5py.ref_dtype)
        columns = sparse.csc_array(M)
        f["S/data"], f["S/ir"], f["S/jc"] = columns.data, columns.indices.astype("u8"), columns.indptr.astype("u8")
        f["S"].attrs["MATLAB_sparse"] = np.uint64(3)
    with open("v73.mat", "r+b") as header:
        header.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def netcdf_files() -> None:
    with netCDF4.Dataset("classic.nc", "w", format="NETCDF3_CLASSIC") as f:
        for name, length in (("row", 3), ("column", 4), ("letter", 8)):
            f.createDimension(name, length)
        y = f.createVariable("y", "f4", ("row",), fill_value=-999)
        y.units, y[:] = "Bq/m3", np.ma.masked_invalid(Y)
        f.createVariable("station", "S1", ("row", "letter"))[:] = np.array([s.encode() for s in STATIONS], "S8").view("S1").reshape(3, 8)
        start = f.createVariable("start", "i4", ("row",))
        start.units, start[:] = "hours since 2020-04-01 00:00:00", [0, 3, 6]
        packed = f.createVariable("M", "i2", ("row", "column"))
        packed.scale_factor, packed.add_offset = .5, 10.
        packed[:] = M
    with h5py.File("groups.h5", "w") as f:
        f.create_dataset("run/M", data=M, compression="gzip")
        f["run/y"], f["run/station"] = Y, np.array([s.encode() for s in STATIONS])
        f["run/start"] = ["2020-04-01 00:00", "2020-04-01 03:00", "2020-04-01 06:00"]
    for version, layout, names in ((2, "NETCDF3_64BIT_OFFSET", ["y"]), (5, "NETCDF3_64BIT_DATA", ["y", "z"])):
        with netCDF4.Dataset(f"records{version}.nc", "w", format=layout) as f:
            f.createDimension("row", None)
            for name in names:
                f.createVariable(name, "i2", ("row",))[:] = [0, 1, 2]


def flexpart_file() -> None:
    """Three releases, the last two in one period, on a grid across the date line. Each value spells its own indices."""
    with netCDF4.Dataset("flexpart.nc", "w", format="NETCDF3_CLASSIC") as f:
        f.ldirect, f.loutaver = np.int32(1), np.int32(3600)
        sizes = {"nageclass": 2, "pointspec": 3, "time": 4, "height": 2, "latitude": 2, "longitude": 3}
        for name, length in (*sizes.items(), ("numspec", 1)):
            f.createDimension(name, length)
        for name, axes, values in (("time", ["time"], [3600, 7200, 10800, 14400]), ("height", ["height"], [100, 500]),
                                   ("latitude", ["latitude"], [50.5, 51.5]), ("longitude", ["longitude"], [179.5, 180.5, 181.5]),
                                   ("RELSTART", ["pointspec"], [0, 3600, 3600]), ("RELEND", ["pointspec"], [3600, 10800, 10800]),
                                   ("RELXMASS", ["numspec", "pointspec"], [[2, 1, 3]])):
            f.createVariable(name, "f4", axes)[:] = values
        f["time"].units = "seconds since 2020-04-01 00:00"
        age, point, time, height, lat, lon = np.indices(sizes.values())
        air = f.createVariable("spec001_mr", "f4", list(sizes))
        air.long_name, air[:] = "Cs-137", (1e4 * point + 1e3 * time + 100 * height + 10 * lat + lon + 1) * (age + 1) / 3
        f.createVariable("WD_spec001", "f4", [axis for axis in sizes if axis != "height"])[:] = ((time + 1) ** 2)[:, :, :, 0]


def cdump_file() -> None:
    records = [b"TEST" + struct.pack(">7i", 20, 4, 1, 0, 0, 1, 1), struct.pack(">4i3fi", 20, 4, 1, 0, 50, 15, 10, 30),
               struct.pack(">2i4f", 2, 3, 1, 1, 50, 15), struct.pack(">2i", 1, 100), struct.pack(">i4s", 1, b"C137"),
               struct.pack(">6i", 20, 4, 1, 0, 0, 0), struct.pack(">6i", 20, 4, 1, 3, 0, 0), struct.pack(">4s2i2hf", b"C137", 100, 1, 3, 2, 7)]
    Path("cdump").write_bytes(b"".join(struct.pack(f">i{len(r)}si", len(r), r, len(r)) for r in records))


def convention_files() -> None:
    """Every variable under gaps/ reads as 1, NaN, 3."""
    with netCDF4.Dataset("conventions.nc", "w") as f:
        f.createDimension("three", 3)
        for code in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split():
            f.createVariable(f"gaps/unwritten_{code}", code, "three")[::2] = [1, 3]
        for name, code, stored, attributes in [
            ("range", "f4", [1, -999, 3], {"valid_range": [0., 100]}),
            ("least", "f8", [1, -1, 3], {"valid_min": 0.}),
            ("most", "i2", [1, 99, 3], {"valid_max": np.int16(3)}),
            ("packed", "i2", [10, 31, 30], {"scale_factor": .1, "valid_range": np.int16([0, 30])}),
            ("unpacked", "i2", [10, 31, 30], {"scale_factor": .1, "valid_range": np.float32([0, 3])}),
            ("unsigned", "i1", [-127, -1, -125], {"_Unsigned": "true", "add_offset": -128., "valid_range": np.int8([0, -2])}),
        ]:
            v = f.createVariable(f"gaps/{name}", code, "three")
            v[:] = stored
            v.setncatts(attributes)
        for name, size in ("time", 2), ("height", 2), ("ends", 2):
            f.createDimension(name, size)
        f.createVariable("M", "f8", ("three", "height", "time"))[:] = M.reshape(3, 2, 2)
        for name, units, values, ends in [("time", "hours since 2021-3-20", [3, 9], [[0, 6], [6, 12]]), ("height", "m", [5, 55], [[0, 10], [10, 100]])]:
            v = f.createVariable(name, "f8", name)
            v[:], v.units, v.bounds = values, units, name + "_ends"
            f.createVariable(v.bounds, "f8", (name, "ends"))[:] = ends
        f.createVariable("y", "f8", "time")[:] = [1, 2]
        f.createVariable("model/y", "f8", "time")[:] = [1, 2]
        v = f.createVariable("model/time", "f8", "time")
        v[:], v.units, v.calendar = [0, 1], "days since 2021-01-01", "360_day"
    with h5py.File("links.h5", "w") as f:
        f["run/M"], f["counts"] = M, np.uint16([1, 65535])
        f["run/M"].attrs["units"] = "s"
        f["run/log"], f["moved"] = h5py.ExternalLink("absent.h5", "/log"), h5py.SoftLink("/nowhere")
        f["other"] = h5py.ExternalLink("groups.h5", "/run/M")
    times = np.array(["2021-03-01T00:00", "NaT", "2021-05-01T00:00"], "M8[m]")
    np.savez("dates.npz", y=Y, time=times.astype("M8[ns]"), months=times.astype("M8[M]"), quarters=times.astype(">M8[15m]"),
             unit=["Bq/m3", "nSv/h", "Bq m-3"])


def text_files() -> None:
    io.mmwrite("array.mtx", M)
    io.mmwrite("coordinate.mtx", sparse.coo_array(M))
    io.mmwrite("symmetric.mtx", sparse.coo_array(SYMMETRIC), symmetry="symmetric")
    io.mmwrite("skew.mtx", SKEW, symmetry="skew-symmetric")
    np.savetxt("savetxt.txt", M, header="sensitivities at each station")
    Path("savetxt.txt.gz").write_bytes(gzip.compress(Path("savetxt.txt").read_bytes(), mtime=0))


for write in (numpy_files, matlab_files, netcdf_files, flexpart_file, cdump_file, convention_files, text_files):
    write()
