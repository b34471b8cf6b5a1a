package dataset

// Input says where one part of a problem came from.
type Input struct {
	// Role is such as "matrix", "measurements", "first guess" or "sinogram".
	Role string `json:"role"`
	Path string `json:"path"`
	// Name is the variable, sheet or column, if one was chosen.
	Name   string `json:"name,omitempty"`
	SHA256 string `json:"sha256"`
}
