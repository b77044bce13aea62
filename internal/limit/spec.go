package limit

import "fmt"

// The limits on a shape or a schema. The standard validator compiles in time
// that is quadratic in the nodes, and in memory that is cubic in the depth.
const (
	MaxSpecBytes = 1 << 20
	MaxSpecNodes = 10_000
	MaxSpecDepth = 64
)

// The errors for a shape or schema past those limits.
var (
	ErrSpecNodes = fmt.Errorf("%w: a shape or schema may have at most 10,000 nodes", Err)
	ErrSpecDepth = fmt.Errorf("%w: nesting in a shape or schema may be at most %d levels deep", Err, MaxSpecDepth)
)

// CheckSpecSize refuses a shape or schema of over [MaxSpecBytes].
func CheckSpecSize(size int) error {
	if size > MaxSpecBytes {
		return fmt.Errorf("%w: a shape or schema may be at most 1 MiB, and this has %d bytes", Err, size)
	}
	return nil
}
