package locate

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/transport"
)

const hemisphereLon, hemisphereLat = 170.3, 45.2

// writeHemisphere writes SRM files of 250,000 values each, on half a degree with 112 steps, and a table of their samples.
// Ten stations lie in a meandering westerly. The source is near the date line.
func writeHemisphere(tb testing.TB, folder string, files int) (runs []string, table string) {
	const steps, released, amount, limit = 112, -30, 1e15, 1e-4
	rows, origin := "station,start,end,value\n", time.Date(2030, 1, 20, 0, 0, 0, 0, time.UTC)
	for number := range files {
		station, day := number/4, number%4
		lon, lat := -170+math.Mod(61.8*float64(station), 110), 30+math.Mod(13.7*float64(station), 35)
		start, end := origin.AddDate(0, 0, day-1), origin.AddDate(0, 0, day)
		runs = append(runs, filepath.Join(folder, fmt.Sprintf("S%03d.%d.srm", station, day)))
		file, err := os.Create(runs[number])
		if err != nil {
			tb.Fatal(err)
		}
		w, value, line := bufio.NewWriter(file), 0.0, []byte{}
		fmt.Fprintf(w, "%.2f %.2f %s %s 1.0E+15 336 3 3 0.5 0.5 \"S%03d\"\n", lon, lat, start.Format("20060102 15"), end.Format("20060102 15"), station)
		east, north := lon, lat
		for step := 1; step <= steps; step++ {
			radius := 1 + 0.197*float64(step)
			at := func(x, y float64) float64 {
				return math.Exp(-4*((x-east)*(x-east)+(y-north)*(y-north))/(radius*radius)) / (radius * radius)
			}
			for y := max(0, math.Ceil(2*(north-radius))/2); y < min(90, north+radius); y += 0.5 {
				half := math.Sqrt(max(0, radius*radius-(y-north)*(y-north)))
				for x := math.Ceil(2*(east-half)) / 2; x < east+half; x += 0.5 {
					line = append(strconv.AppendFloat(line[:0], y, 'f', 2, 64), ' ')
					line = append(strconv.AppendFloat(line, math.Mod(x+900, 360)-180, 'f', 2, 64), ' ')
					line = append(strconv.AppendInt(line, int64(step), 10), ' ')
					_, _ = w.Write(append(strconv.AppendFloat(line, at(x, y), 'E', 5, 64), '\n')) // Flush reports it
				}
			}
			if 8*day-step == released {
				value = at(hemisphereLon-360, hemisphereLat) * amount / 1e15 * math.Exp(0.5*math.Sin(float64(number*number)))
			}
			east, north = east-1.5-0.3*math.Sin(north/5), north+0.5*math.Sin(east/12+float64(8*day-step)/9)
		}
		if err := w.Flush(); err != nil || file.Close() != nil {
			tb.Fatal(err)
		}
		text := fmt.Sprint(value)
		if value < limit {
			text = fmt.Sprint("<", limit)
		}
		rows += fmt.Sprintf("S%03d,%s,%s,%s\n", station, start.Format(time.RFC3339), end.Format(time.RFC3339), text)
	}
	table = filepath.Join(folder, "samples.csv")
	if err := os.WriteFile(table, []byte(rows), 0o666); err != nil {
		tb.Fatal(err)
	}
	return runs, table
}

// BenchmarkHemisphere reads and locates. The larger case needs 3 GB of disk.
func BenchmarkHemisphere(b *testing.B) {
	for _, files := range []int{40, 400} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			runs, table := writeHemisphere(b, b.TempDir(), files)
			for b.Loop() {
				at, err := format.ReadMeasurements(b.Context(), table)
				if err != nil {
					b.Fatal(err)
				}
				fields, err := transport.Load(b.Context(), runs, at, transport.Options{})
				if err != nil {
					b.Fatal(err)
				}
				r, err := Locate(b.Context(), fields, nil)
				if err != nil {
					b.Fatal(err)
				}
				if cell, _ := r.Find(hemisphereLon, hemisphereLat); !slices.Contains(r.Region.Cells, cell) {
					b.Errorf("the region misses the source: its best place is %.1f, %.1f", r.BestX, r.BestY)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
