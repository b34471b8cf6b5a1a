package release

import (
	"context"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/transport"
)

// Sampling says how forward runs are sampled. Its fields are those of [transport.Sampling].
type Sampling transport.Sampling

// Sample builds the labelled matrix of forward runs, as [transport.Sample] describes, ready for [Assemble].
func Sample(ctx context.Context, paths []string, at *dataset.Measurements, sampling Sampling) (*dataset.Array, []retrodict.Warning, error) {
	return transport.Sample(ctx, paths, at, transport.Sampling(sampling))
}
