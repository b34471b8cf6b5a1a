//go:build !amd64

package dense

var families = [...]kernels{portable}
