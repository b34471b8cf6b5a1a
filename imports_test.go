package retrodict_test

import (
	"os/exec"
	"strings"
	"testing"
)

// layers lists the packages from the top down. An entry covers the packages beneath it, unless a longer entry names them.
var layers = [][]string{
	{"cmd", "bench", "examples"},
	{"report"},
	{"internal/situation", "locate", "forecast", "problemfile"},
	{"release", "deblur", "tomo", "internal/lesson", "method"},
	{"transport", "internal/match"},
	{"bayes", "penalty", "internal/edge", "internal/levels", "internal/errormodel"},
	{""},
	{"format", "internal/page", "internal/jsonnum", "internal/cell", "internal/table"},
	{"dataset", "linop", "truncnorm", "nuclide", "internal/normal", "internal/nearest", "internal/coast"},
	{"internal/kernel", "internal/ablation", "internal/ledger", "internal/parallel", "internal/english", "internal/memory", "internal/order"},
}

func TestNoPackageImportsFromAbove(t *testing.T) {
	const module = "github.com/retrodict/retrodict"
	layerOf := func(path string) int {
		path = strings.TrimPrefix(strings.TrimPrefix(path, module), "/")
		for layer, names := range layers {
			for _, name := range names {
				if path == name || strings.HasPrefix(path, name+"/") {
					return layer
				}
			}
		}
		t.Fatalf("package %s has no layer: add it here and to docs/architecture.md", path)
		return 0
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < own {
				t.Errorf("%s imports %s, which lies above it", paths[0], imported)
			}
		}
	}
}
