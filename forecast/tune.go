package forecast

import (
	"os"
	"strconv"
	"strings"
)

func tune(name string, v float64) float64 {
	for _, f := range strings.Split(os.Getenv("T"), ",") {
		if k, s, _ := strings.Cut(f, "="); k == name {
			v, _ = strconv.ParseFloat(s, 64)
		}
	}
	return v
}
