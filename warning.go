package retrodict

import "fmt"

// Warningf returns a warning with a formatted message.
func Warningf(code, format string, args ...any) Warning {
	return Warning{Code: code, Message: fmt.Sprintf(format, args...)}
}
