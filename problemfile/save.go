package problemfile

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict/format"
)

// Given returns the values of the keys that were set, and of those always wanted.
func Given(keys *pflag.FlagSet, always ...string) map[string]any {
	values := map[string]any{}
	for _, s := range givenSettings(keys, func(spec string) string { return spec }, always...) {
		values[s.name] = s.value
	}
	return values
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

// Text returns the problem file that repeats the flags' run when it is saved in folder. It has the keys that [Given] has.
func Text(flags *pflag.FlagSet, folder string, always ...string) (string, error) {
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
	for _, s := range givenSettings(flags, locate, always...) {
		line, err := toml.Marshal(map[string]any{s.name: s.value})
		if err != nil {
			return "", err
		}
		text += string(line)
	}
	return text, nil
}
