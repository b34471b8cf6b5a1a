package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/report"
)

// inspection is what inspect prints.
type inspection struct {
	Format    int         `json:"format"`
	Path      string      `json:"path"`
	Kind      string      `json:"kind"`
	Bytes     int64       `json:"bytes"`
	Variables []inspected `json:"variables"`
	// Facts describe a table's labels, or a transport run.
	Facts []fact `json:"facts"`
}

type inspected struct {
	Name   string `json:"name"`
	Shape  []int  `json:"shape"`
	Type   string `json:"type"`
	Sparse bool   `json:"sparse"`
	Unit   string `json:"unit,omitempty"`
	*numberRange
	// Note holds the first words of a text, or why the variable cannot be read.
	Note string `json:"note,omitempty"`
}

type numberRange struct {
	Min      jsonnum.Number `json:"min"`
	Max      jsonnum.Number `json:"max"`
	Mean     jsonnum.Number `json:"mean"`
	Zeros    int            `json:"zeros"`
	Missing  int            `json:"missing"`
	Infinite int            `json:"infinite"`
}

type fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func newInspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show the variables, shapes and ranges in a file",
		Long: `Show what a file holds, as the other commands will read it: the arrays with their shapes and ranges,
a table's stations, times and missing readings, or the grid and releases of a transport run.`,
		Example: `  retrodict inspect problem.mat
  retrodict inspect scan.h5:exchange/data
  retrodict inspect measurements.xlsx --json`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := inspect(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, found)
			}
			return found.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	return cmd
}

func inspect(ctx context.Context, spec string) (*inspection, error) {
	path, name := format.Split(spec)
	file, err := format.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found := &inspection{Format: report.ResultFormat, Path: path, Kind: file.Format, Bytes: file.Size(), Variables: []inspected{}, Facts: []fact{}}
	variables := file.Variables()
	if name != "" {
		variables = []dataset.Variable{{Name: name}}
	} else if file.IsRun() {
		if file.IsBackward() {
			found.addFact("run", "backward, from the samples: use it with retrodict locate, or retrodict matrix --source")
			if _, err := file.Backward(ctx); err != nil {
				found.addFact("fault", "%v", err)
			}
		} else if run, err := file.Run(ctx); err == nil {
			found.describeRun(run)
		} else {
			found.addFact("run", "%v", err)
		}
		variables = file.Filter(func(v dataset.Variable) bool { return v.Name != "" })
	}
	for _, v := range variables {
		if file.IsTable() {
			err = found.addTable(ctx, file, v.Name)
		} else {
			err = found.addVariable(ctx, file, v)
		}
		if err != nil && (len(variables) == 1 || ctx.Err() != nil || errors.Is(err, netcdf.ErrStopped)) {
			return nil, err
		} else if err != nil {
			note := strings.TrimPrefix(err.Error(), file.Spec(v.Name)+": ")
			found.Variables = append(found.Variables, inspected{Name: v.Name, Shape: v.Shape, Type: v.Type.String(), Sparse: v.Sparse, Note: note})
		}
	}
	return found, nil
}

func (n *inspection) addVariable(ctx context.Context, file *format.File, v dataset.Variable) error {
	array, err := file.Array(ctx, v.Name)
	if err != nil {
		return err
	}
	return n.addArray(ctx, v.Name, array)
}

func (n *inspection) addArray(ctx context.Context, name string, array *dataset.Array) error {
	v := inspected{Name: name, Shape: append([]int{}, array.Shape...), Type: array.Type.String(), Unit: array.Unit}
	_, v.Sparse = array.Stored.(*linop.Sparse)
	if array.Type == dataset.Text {
		v.Note = firstFew(array.Words)
	} else if !slices.Contains(array.Shape, 0) {
		r, err := format.RangeOf(ctx, array)
		if err != nil {
			return err
		}
		v.numberRange = &numberRange{jsonnum.Number(r.Min), jsonnum.Number(r.Max), jsonnum.Number(r.Mean), r.Zeros, r.Missing, r.Infinite}
	}
	n.Variables = append(n.Variables, v)
	return nil
}

func firstFew(words []string) string {
	if len(words) > 4 {
		words = []string{words[0], words[1], "…", words[len(words)-1]}
	}
	short := make([]string, len(words))
	for i, word := range words {
		short[i] = cell.Excerpt(word)
	}
	return strings.Join(short, ", ")
}

func (n *inspection) addFact(name, text string, args ...any) {
	n.Facts = append(n.Facts, fact{name, fmt.Sprintf(text, args...)})
}

func (n *inspection) print(w io.Writer) error {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i, s := range cells {
			cells[i] = english.Printable(strings.Join(strings.Fields(s), " "))
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	line(fmt.Sprintf("%s: %s, %d bytes", n.Path, n.Kind, n.Bytes))
	if len(n.Variables) > 0 {
		line()
		line("name", "shape", "type", "min", "max", "mean", "")
	}
	for _, v := range n.Variables {
		cells := []string{cmp.Or(v.Name, "-"), dataset.ShapeString(v.Shape), v.Type, "", "", "", v.remarks()}
		if v.Sparse {
			cells[2] = "sparse " + v.Type
		}
		if r := v.numberRange; r != nil {
			for i, number := range [...]jsonnum.Number{r.Min, r.Max, r.Mean} {
				cells[3+i] = fmt.Sprintf("%.6g", float64(number))
			}
		}
		line(cells...)
	}
	if len(n.Facts) > 0 {
		line()
	}
	for _, f := range n.Facts {
		line(f.Name, f.Text)
	}
	out.Flush()
	for row := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(row, " \n")); err != nil {
			return err
		}
	}
	return nil
}

func (v inspected) remarks() string {
	remarks := []string{v.Unit, v.Note}
	if r := v.numberRange; r != nil {
		for i, count := range [...]int{r.Zeros, r.Missing, r.Infinite} {
			if count > 0 {
				remarks = append(remarks, fmt.Sprint(count, [...]string{" zero", " missing", " infinite"}[i]))
			}
		}
	}
	return strings.Join(slices.DeleteFunc(remarks, func(s string) bool { return s == "" }), "; ")
}
