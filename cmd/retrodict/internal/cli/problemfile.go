package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/retrodict/retrodict/format"
)

// A problem file holds flags: each key is a flag's name, so the two cannot drift apart.

const (
	problemFileName = "problem.toml"
	// largestProblemFile is in bytes.
	largestProblemFile = 1 << 20
	// pathAnnotation marks the flags that name input files.
	pathAnnotation = "retrodict_path"
)

func isProblemFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// readProblemFile sets those of the flags that the file holds and the command line did not give.
func readProblemFile(path string, flags *pflag.FlagSet) error {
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
			return badValue(flag.Name, flag, flagText(value), err)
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

// setting is a flag's name and its value, in the type that TOML and JSON should show.
type setting struct {
	name  string
	value any
}

// givenSettings returns the flags that were set, and those always wanted, with each input's path passed through locate.
func givenSettings(flags *pflag.FlagSet, locate func(spec string) string, always ...string) (settings []setting) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed && !slices.Contains(always, flag.Name) {
			return
		}
		text := flag.Value.String()
		var value any = text
		switch list, isList := flag.Value.(pflag.SliceValue); {
		case isList:
			items := append([]string{}, list.GetSlice()...)
			for i := 0; i < len(items) && isPath(flag); i++ {
				items[i] = locate(items[i])
			}
			value = items
		case isPath(flag):
			value = locate(text)
		case flag.Value.Type() == "bool":
			value = text == "true"
		case flag.Value.Type() == "float64":
			value, _ = strconv.ParseFloat(text, 64)
		case flag.Value.Type() != "string":
			// A seed too large for TOML's integers stays text.
			if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
				value = whole
			}
		}
		settings = append(settings, setting{flag.Name, value})
	})
	return settings
}

// problemText returns the problem file that repeats the flags' run when it is saved in folder.
func problemText(flags *pflag.FlagSet, folder string) (string, error) {
	from, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	from = realPath(from)
	locate := func(spec string) string {
		path, _ := format.Split(spec)
		absolute, err := filepath.Abs(path)
		if err != nil || spec == "" || filepath.IsAbs(path) {
			return spec
		}
		absolute = filepath.Join(realPath(filepath.Dir(absolute)), filepath.Base(absolute))
		if relative, err := filepath.Rel(from, absolute); err == nil {
			return filepath.ToSlash(relative) + spec[len(path):]
		}
		return absolute + spec[len(path):]
	}
	text := "# Paths are relative to this file.\n"
	for _, s := range givenSettings(flags, locate, "method", "seed") {
		line, err := toml.Marshal(map[string]any{s.name: s.value})
		if err != nil {
			return "", err
		}
		text += string(line)
	}
	return text, nil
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
