package english

import "testing"

func TestQuantitiesTakePrefixes(t *testing.T) {
	for _, c := range []struct {
		v          float64
		unit, want string
	}{
		{5.54e18, "Bq", "5.54 EBq"}, {5.54e6, "TBq", "5.54 EBq"}, {1440, "TBq", "1440 TBq"}, {9.996e5, "Bq", "1.00 MBq"},
		{2e-13, "kg/m3", "200 pg/m3"}, {-3e4, "uSv/h", "-30.0 mSv/h"}, {2e4, "mBq m-3", "20.0 Bq m-3"}, {2e-3, "Gy", "2.00 mGy"},
		{7e4, "kg/h", "70.0 t/h"}, {3e7, "ppm", "3.00e7 ppm"}, {3e7, "deg", "3.00e7 deg"}, {3e7, "", "3.00e7"}, {0, "Bq", "0 Bq"}, {1e30, "Bq", "1.00e9 ZBq"},
	} {
		if got := Quantity(c.v, c.unit); got != c.want {
			t.Errorf("%g %s reads %q, want %q", c.v, c.unit, got, c.want)
		}
	}
}
