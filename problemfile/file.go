package problemfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Name is what a saved problem file is called.
	Name = "problem.toml"
	// largestProblemFile is in bytes.
	largestProblemFile = 1 << 20
	pathAnnotation     = "retrodict_path"
)

// Is reports whether a path names a problem file.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// NewKeys returns an empty set for the flags that a problem file may hold.
func NewKeys() *pflag.FlagSet {
	keys := pflag.NewFlagSet("keys", pflag.ContinueOnError)
	keys.SortFlags = false
	return keys
}

// MarkPaths says which keys name input files. In a problem file, their paths are relative to it.
func MarkPaths(keys *pflag.FlagSet, names ...string) {
	for _, name := range names {
		keys.Lookup(name).Annotations = map[string][]string{pathAnnotation: {}}
	}
}

// Read sets those of the flags that the file holds and that are not yet set.
func Read(path string, flags *pflag.FlagSet) error {
	text, err := readProblemText(path)
	if err != nil {
		return err
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decodeErr.Position()
			return fmt.Errorf(`%s, line %d, column %d: %s; write key = value, with text in quotes, and Windows paths in 'single' quotes`,
				path, line, column, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	folder := realPath(filepath.Dir(path))
	lines := keyLines(text)
	taken := map[*pflag.Flag]bool{}
	for _, key := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return lines[a] - lines[b] }) {
		flag := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		switch {
		case flag == nil:
			err = fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(flagNames(flags), ", "))
		case taken[flag]:
			err = fmt.Errorf("%s is set twice; keep one", key)
		case !flag.Changed:
			err = setFlag(flag, values[key], folder)
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", path, lines[key], err)
		}
		taken[flag] = true
	}
	return nil
}

func readProblemText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; check the path", path, errors.Unwrap(err))
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestProblemFile+1))
	if len(text) > largestProblemFile {
		return nil, fmt.Errorf("%s is over 1 MB, too large for a problem file; name the data files in it instead", path)
	}
	return text, err
}

// keyLines returns the line on which each top-level key of a valid document first stands.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	line, offset, inTable := 1, 0, false
	for parser.NextExpression() {
		expression := parser.Expression()
		isPair := expression.Kind == unstable.KeyValue
		inTable = inTable || !isPair
		if keys := expression.Key(); !(isPair && inTable) && keys.Next() {
			key := keys.Node()
			line, offset = line+bytes.Count(text[offset:key.Raw.Offset], []byte("\n")), int(key.Raw.Offset)
			if lines[string(key.Data)] == 0 {
				lines[string(key.Data)] = line
			}
		}
	}
	return lines
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// setFlag gives a flag its value from a problem file in folder.
func setFlag(flag *pflag.Flag, value any, folder string) error {
	var items []string
	list, isList := flag.Value.(pflag.SliceValue)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			items = append(items, flagText(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, key+"="+flagText(value[key]))
		}
	default:
		// One value means what it does on the command line, where a list has commas.
		if err := flag.Value.Set(flagText(value)); err != nil {
			return BadValue(flag.Name, flag, flagText(value), err)
		}
		if items = []string{flagText(value)}; isList {
			items = list.GetSlice()
		}
		if !isList && !isPath(flag) {
			flag.Changed = true
			return nil
		}
	}
	if !isList && len(items) != 1 {
		return fmt.Errorf("%s takes one value, not %d", flag.Name, len(items))
	}
	for i, item := range items {
		if isPath(flag) && item != "" && !filepath.IsAbs(item) {
			items[i] = filepath.Join(folder, item)
		}
	}
	flag.Changed = true
	if isList {
		return list.Replace(items)
	}
	return flag.Value.Set(items[0])
}

// BadValue says what a key, called by the given name, would have accepted.
func BadValue(name string, flag *pflag.Flag, value string, cause error) error {
	wanted := map[string]string{
		"bool": "true or false", "float64": "a number, such as 0.9", "int": "a whole number", "uint64": "a whole number from 0",
	}[flag.Value.Type()]
	if wanted == "" {
		return fmt.Errorf("%s cannot be %q: %w", name, value, cause)
	}
	return fmt.Errorf("%s cannot be %q; it takes %s", name, value, wanted)
}

func isPath(flag *pflag.Flag) bool { return flag.Annotations[pathAnnotation] != nil }

// flagText spells a TOML value as on the command line.
func flagText(value any) string {
	switch value := value.(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case []any:
		ends := make([]string, len(value))
		for i, end := range value {
			ends[i] = flagText(end)
		}
		return strings.Join(ends, ":")
	}
	return fmt.Sprint(value)
}

// realPath follows the links in as much of a path as exists, so that ".." after it means what it does to the system.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
