package locate

import (
	"encoding/gob"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/transport"
)

func cpu() float64 {
	var r syscall.Rusage
	syscall.Getrusage(0, &r)
	return float64(r.Utime.Sec) + float64(r.Utime.Usec)/1e6
}

type labCase struct {
	V    []float64
	X, Y float64
	S    bool
}
type labSet struct {
	F *transport.Fields
	C []labCase
}

func labLoad(t *testing.T, name string) (*transport.Fields, []twinCase) {
	var s labSet
	if f, err := os.Open("/tmp/lab-" + name); err == nil {
		if err := gob.NewDecoder(f).Decode(&s); err != nil {
			t.Fatal(err)
		}
	} else {
		var cs []twinCase
		switch name {
		case "twin", "half":
			s.F, cs = readTwin(t)
			if name == "half" {
				var rows []int
				for i := range s.F.Runs {
					if (i/13+i/78)%2 == 0 {
						rows = append(rows, i)
					}
				}
				var runs [][]transport.Field
				for _, i := range rows {
					runs = append(runs, s.F.Runs[i])
				}
				s.F.Runs, s.F.Rows, s.F.Readings = runs, nil, s.F.Readings.Select(rows)
				var kept []twinCase
				for _, c := range cs {
					var v []float64
					d := 0
					for _, i := range rows {
						v = append(v, c.values[i])
						if c.values[i] >= twinLimit {
							d++
						}
					}
					c.values = v
					if d >= 4 {
						kept = append(kept, c)
					}
				}
				cs = kept
			}
		case "e5":
			s.F, cs = eddyCases(1, 30, 40, 0.05)
		case "e15":
			s.F, cs = eddyCases(2, 30, 40, 0.15)
		case "e30":
			s.F, cs = eddyCases(3, 30, 40, 0.3)
		case "d15":
			s.F, cs = eddyCases(4, 80, 30, 0.15)
		case "s15":
			s.F, cs = eddyCases(5, 8, 40, 0.15)
		}
		for _, c := range cs {
			s.C = append(s.C, labCase{c.values, c.lon, c.lat, c.sameModel})
		}
		f, _ := os.Create("/tmp/lab-" + name)
		if err := gob.NewEncoder(f).Encode(s); err != nil {
			t.Fatal(err)
		}
		f.Close()
	}
	var cs []twinCase
	for _, c := range s.C {
		cs = append(cs, twinCase{c.V, c.X, c.Y, c.S})
	}
	return s.F, cs
}
func TestLab(t *testing.T) {
	if os.Getenv("SETS") == "" {
		t.Skip()
	}
	for _, name := range strings.Fields(os.Getenv("SETS")) {
		pair := strings.HasSuffix(name, "+")
		f, cs := labLoad(t, strings.TrimSuffix(name, "+"))
		start := cpu()
		m := map[string][]float64{}
		add := func(k string, v float64) { m[k] = append(m[k], v) }
		b := map[bool]float64{true: 1}
		for k, c := range cs {
			these := []twinCase{c}
			if pair {
				if k%2 == 1 {
					continue
				}
				these = append(these, cs[(k+16)%len(cs)])
			}
			r := locateTwin(t, f, labOptions(), these...)
			det := 0
			for _, d := range r.Detected {
				if d {
					det++
				}
			}
			for _, c := range these {
				km := 111.2 * math.Hypot((r.BestX-c.lon)*math.Cos(c.lat*math.Pi/180), r.BestY-c.lat)
				cell, _ := r.Find(c.lon, c.lat)
				add("km", km)
				add("held", b[c.isIn(r)])
				add("logp", math.Log(r.Probability[cell]+1e-5))
				add("gross", b[r.Probability[cell] < 1e-3 && !c.isIn(r)])
				if c.sameModel {
					add("kmF", km)
					add("heldF", b[c.isIn(r)])
					add("amt", b[r.Total.Holds(100*float64(len(these)))])
					add("~u/l", r.Total.Upper/r.Total.Lower)
				}
				if os.Getenv("V") != "" {
					fmt.Printf("%d det %d km %.0f held %v p %.4f cells %d pow %.2f two %.1f n%d total %.0f\n", k, det, km, c.isIn(r), r.Probability[cell], len(r.Region.Cells), r.SharedError, r.TwoOverOne, len(r.Sources), r.Total.Estimate)
				}
			}
			add("any", b[these[0].isIn(r) || these[len(these)-1].isIn(r)])
			add("~cells", float64(len(r.Region.Cells)))
			add("two", b[len(r.Sources) == 2])
			add("poss", b[r.TwoOverOne > possible])
			add("~pow", r.SharedError)
			add("~det", float64(det))
		}
		fmt.Printf("%-6s", name)
		for _, k := range strings.Fields("km kmF held heldF any gross ~cells logp amt ~u/l two poss ~pow ~det") {
			v := 0.0
			for _, x := range m[k] {
				v += x / float64(len(m[k]))
			}
			if k[0] == '~' {
				v = order.Quantile(m[k], 0.5)
			}
			fmt.Printf(" %s %.3g", k, v)
		}
		fmt.Printf(" evals %d cpu %.2f\n", int(Evals.Swap(0))/len(m["two"]), (cpu()-start)/float64(len(m["two"])))
	}
}
func TestProf(t *testing.T) {
	if os.Getenv("DIR") == "" {
		t.Skip()
	}
	at, err := format.ReadMeasurements(t.Context(), os.Getenv("AT"))
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(os.Getenv("DIR") + "/*.srm")
	s := time.Now()
	f, err := transport.Load(t.Context(), files, at, transport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	fmt.Println("load", time.Since(s))
	w, _ := os.Create("/tmp/loc.prof")
	pprof.StartCPUProfile(w)
	defer pprof.StopCPUProfile()
	for start := time.Now(); time.Since(start) < 2*time.Second; {
		s = time.Now()
		r, err := Locate(t.Context(), f, nil)
		if err != nil {
			t.Fatal(err)
		}
		if time.Since(start) > 2*time.Second {
			fmt.Println(time.Since(s), Evals.Load(), r.BestX, r.BestY, len(r.Region.Cells), r.TwoOverOne)
		}
		Evals.Store(0)
	}
}

func labOptions() *Options {
	s, _ := strconv.Atoi(os.Getenv("SEED"))
	w, _ := strconv.ParseFloat(os.Getenv("WE"), 64)
	return &Options{Seed: uint64(s), WindError: w}
}

var Evals atomic.Int64

func TestDemo(t *testing.T) {
	if os.Getenv("DEMO") == "" {
		t.Skip()
	}
	km, held, cells := 0., 0, 0
	for s := range 16 {
		sim, _ := Simulate(t.Context(), uint64(s+1))
		r, _ := Locate(t.Context(), sim.Fields, labOptions())
		c := twinCase{lon: 3.8, lat: 48.3}
		fmt.Printf("%.1f ", r.BestX)
		km += 111 * math.Hypot((r.BestX-3.8)*.67, r.BestY-48.3) / 16
		if c.isIn(r) {
			held++
		}
		cells += len(r.Region.Cells)
	}
	fmt.Printf("km %.0f held %d cells %d %v\n", km, held, cells/16, os.Getenv("K"))
}
