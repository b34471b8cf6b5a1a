package problemfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// settingsFrom saves text as a problem file in folder and reads it as solve does.
func settingsFrom(t *testing.T, folder, text string) (*pflag.FlagSet, error) {
	path := filepath.Join(folder, Name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p := New()
	return p.Keys, p.Read(path)
}

// Whatever a problem file sets, the one that is saved from it sets the same.
func FuzzProblemFile(f *testing.F) {
	f.Add("matrix = 'a.mat:M'\nensemble = ['b,c.npy']\nmax_iter = 5\nlevel = 0.5\nseed = '18446744073709551615'")
	f.Add("\ufeffmatrix = '/m.csv'\r\nstart = 2020-04-01T03:00:00+02:00\r\nspecies = 'a,b'\r\n[ratio]\r\n'b/a' = [3, 10]")
	f.Add("matrix = 'm'\nstep = '1.5 days'\nhyper = {alpha0 = 0.1}\nbackground = true\n[[other]]\nx.y = 1")
	folder := f.TempDir()
	shown := func(flags *pflag.FlagSet) string {
		return fmt.Sprintf("%#v", givenSettings(flags, filepath.Clean, "method", "seed"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if step, err := ParseStep(text); err == nil && step <= 0 {
			t.Errorf("the step is %v", step)
		}
		if ratios, err := parseRatios([]string{text}); err == nil && ratios[0].Low > ratios[0].High {
			t.Errorf("the ratio is %v", ratios[0])
		}
		flags, err := settingsFrom(t, folder, text)
		if err != nil {
			if !strings.Contains(err.Error(), Name) {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		saved, err := Text(flags, folder, "method", "seed")
		if err != nil {
			t.Fatal(err)
		}
		again, err := settingsFrom(t, folder, saved)
		if err != nil || shown(again) != shown(flags) {
			t.Errorf("%s\nwas saved as\n%s\nwhich gives %s, %v", shown(flags), saved, shown(again), err)
		}
	})
}
