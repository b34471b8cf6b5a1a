package english

import (
	"fmt"
	"strings"
)

// Some lists the first few of so many items, and counts the rest.
func Some(count int, item func(i int) string) string {
	const most = 5
	var listed []string
	for i := range min(count, most) {
		listed = append(listed, item(i))
	}
	if count > most {
		listed = append(listed, fmt.Sprintf("and %d more", count-most))
	}
	return strings.Join(listed, "; ")
}
