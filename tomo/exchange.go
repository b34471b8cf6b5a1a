package tomo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
)

// The arrays of a Data Exchange file.
const (
	exchangeData   = "exchange/data"
	exchangeAngles = "exchange/theta"
	acquisition    = "process/acquisition/"
)

// exchange is a Data Exchange file.
type exchange struct{ *format.File }

// find returns the first of the names that the file holds as numbers, or "".
func (e exchange) find(names ...string) string {
	for _, name := range names {
		if slices.ContainsFunc(e.Variables(), func(v dataset.Variable) bool { return v.Name == name && v.Type.Numeric() }) {
			return name
		}
	}
	return ""
}

// complete fills in what the user left empty.
func (e exchange) complete(ctx context.Context, files *Files) (err error) {
	files.Sinogram = e.Spec(exchangeData)
	if files.Angles == "" && e.find(exchangeAngles) != "" {
		files.Angles = e.Spec(exchangeAngles)
	}
	if files.Flat == "" {
		files.Flat, err = e.field(ctx, "exchange/data_white", acquisition+"flat_fields/flat_field_value")
	}
	if err == nil && files.Flat != "" && files.Dark == "" {
		files.Dark, err = e.field(ctx, "exchange/data_dark", acquisition+"dark_fields/dark_field_value")
	}
	return err
}

// field returns the spec of a dark or flat field. A scan that took none stores a frame of zeros, or no frame, and one value.
func (e exchange) field(ctx context.Context, frames, value string) (string, error) {
	frames, value = e.find(frames), e.find(value)
	if frames != "" && value != "" {
		v, err := e.Variable(ctx, frames)
		if err != nil {
			return "", err
		}
		if len(v.Shape) == 3 && v.Shape[0] > 1 && v.Shape[1] > 1 {
			return e.Spec(frames), nil
		}
		frame, err := e.Block(ctx, frames, make([]int, len(v.Shape)), v.Shape)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(frame, func(count float64) bool { return count > 0 }) {
			frames = ""
		}
	}
	if name := cmp.Or(frames, value); name != "" {
		return e.Spec(name), nil
	}
	return "", nil
}

// rotation returns the angles, as FROM:TO:COUNT in degrees, of a file without a list of them. stated is false if
// it says nothing of them; the views then run from 0° to 180°, both included, as the format's own reader has it.
func (e exchange) rotation(ctx context.Context, views int) (spec string, stated bool, err error) {
	const group = acquisition + "rotation/"
	numbers := [...]float64{0, 180 / float64(max(1, views-1)), float64(views)}
	names := [...]string{e.find(group+"rotation_start", group+"start"), e.find(group+"rotation_step", group+"step"), e.find(group + "num_angles")}
	stated = names[1] != ""
	for i, name := range names {
		if name == "" || !stated {
			continue
		}
		array, err := e.Array(ctx, name)
		if err != nil {
			return "", false, err
		}
		if len(array.Data) == 0 {
			return "", false, fmt.Errorf("%s: the array is empty", e.Spec(name))
		}
		if numbers[i] = array.Data[0]; inRadians(array) {
			numbers[i] /= degree
		}
	}
	// A scan that was cut short has the first of its angles.
	start, step, count := numbers[0], numbers[1], min(numbers[2], float64(views))
	return fmt.Sprintf("%g:%g:%s", start, start+step*count, strconv.FormatFloat(count, 'f', -1, 64)), stated, nil
}

func inRadians(angles *dataset.Array) bool {
	return strings.HasPrefix(strings.ToLower(angles.Unit), "rad")
}

// parseAxes reads an attribute such as "theta:y:x", for an array with so many axes. ok is false if it names others.
func parseAxes(attribute string, rank int) (order axisOrder, ok bool) {
	order = axisOrder{absent, absent, absent}
	names := strings.Split(strings.ToLower(attribute), ":")
	for i, name := range names {
		// The frames of the fields are theta_dark and theta_white.
		name, _, _ = strings.Cut(strings.TrimSpace(name), "_")
		role := slices.Index([]string{"y", "theta", "x"}, name)
		if role < 0 || order[role] != absent {
			return order, false
		}
		order[role] = i
	}
	return order, len(names) == rank && order[columnAxis] != absent
}
