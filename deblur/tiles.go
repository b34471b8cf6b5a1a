package deblur

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

// tile is a part of the picture that is restored by itself.
type tile struct{ across, down span }

func (t tile) window() window {
	return window{t.across.from, t.down.from, len(t.across.share), len(t.down.share)}
}

// span is a tile along one axis.
type span struct {
	index, from int
	// share is how much each pixel counts in the result. It is 0 next to a cut, where the scene is
	// poorly determined, and then fades in as the neighbour fades out.
	share []float32
}

// cut covers an axis with spans of one length.
func cut(length, kernel int) []span {
	const roomy = 640 // A canvas of this side still works from the cache.
	margin := kernel*3/4 + 16
	longest := fft.Size(max(roomy, 7*kernel)) - (kernel - 1)
	if length <= longest {
		return []span{{share: filled(length, 1, 1).pix}}
	}
	count := (length - 2*margin + longest - 2*margin - 1) / (longest - 2*margin)
	inner := (length - 2*margin + count - 1) / count
	// past rises from 0 to 1 across the cut before span i.
	past := func(i, x int) float32 {
		switch i {
		case 0:
			return 1
		case count:
			return 0
		}
		return min(1, max(0, 0.5+float32(x-margin-i*inner)/float32(margin)))
	}
	spans := make([]span, count)
	for i := range spans {
		s := span{i, min(i*inner, length-inner-2*margin), make([]float32, inner+2*margin)}
		for x := range s.share {
			s.share[x] = past(i, s.from+x) - past(i+1, s.from+x)
		}
		spans[i] = s
	}
	return spans
}

func tilesOf(w, h int, kernel plane) (tiles []tile) {
	for _, down := range cut(h, kernel.h) {
		for _, across := range cut(w, kernel.w) {
			tiles = append(tiles, tile{across, down})
		}
	}
	return tiles
}

// pilotTiles is how many tiles the model is learned from.
const pilotTiles = 4

// tiling restores all channels of all tiles, on as many threads as there are.
type tiling struct {
	result    *Result
	source    *source
	kernel    plane
	emission  bool        // whether the scene is one of points and filaments
	restorers []*restorer // one a worker

	lock       sync.Mutex // guards result.Fit and what follows
	done, jobs int
	progress   func(float64)
}

// restoreTiles fills the result's picture. All tiles of a channel share one model, so no seam shows.
func (r *Result) restoreTiles(ctx context.Context, s *source, kernel plane, emission bool, progress func(float64)) error {
	tiles, channels := tilesOf(s.w, s.h, kernel), len(s.Planes)
	models := make([]model, channels)
	var pilots []tile
	if r.Method == MAP {
		models = slices.Repeat([]model{textbook}, channels)
	} else if len(tiles) > 1 {
		for i := range spread(len(tiles), pilotTiles) {
			pilots = append(pilots, tiles[(i+len(tiles)/2)%len(tiles)])
		}
	}
	t := &tiling{result: r, source: s, kernel: kernel, emission: emission, restorers: make([]*restorer, parallel.Workers()), progress: progress}
	t.jobs = (len(pilots) + len(tiles)) * channels
	if pilots != nil {
		models = t.each(ctx, pilots, models, func(*restorer, int, tile) {})
	}
	for _, channel := range r.Picture.Planes {
		vec.Fill(channel, s.offset)
	}
	// Tiles of one pass do not overlap, so the order of the sums does not depend on the threads.
	for pass := range 4 {
		apart := slices.DeleteFunc(slices.Clone(tiles), func(t tile) bool { return t.across.index%2+t.down.index%2*2 != pass })
		if len(apart) > 0 {
			models = t.each(ctx, apart, models, t.keep)
		}
	}
	for _, channel := range r.Picture.Planes {
		if s.lowest > -math.MaxFloat32 && r.Method == Auto { // The sums round.
			vec.Clamp(channel, channel, 0, math.MaxFloat32)
		}
	}
	for _, m := range models {
		r.Noise += m.sigma * float64(s.span) / float64(channels)
		r.Weight += m.weight / float64(s.span) / float64(channels)
	}
	return ctx.Err()
}

// each restores the tiles, hands each channel of each to use, and returns the mean model of each channel.
func (t *tiling) each(ctx context.Context, tiles []tile, models []model, use func(r *restorer, channel int, part tile)) []model {
	found := make([]model, len(tiles)*len(models))
	parallel.For(len(found), func(worker, job int) {
		if ctx.Err() != nil {
			return
		}
		part, channel := tiles[job/len(models)], job%len(models)
		if t.restorers[worker] == nil {
			t.restorers[worker] = newRestorer(t, len(part.across.share), len(part.down.share))
		}
		r := t.restorers[worker]
		r.open(channel, part.window())
		var err error
		if found[job], err = r.run(ctx, models[channel]); err != nil {
			return
		}
		t.lock.Lock()
		defer t.lock.Unlock()
		use(r, channel, part)
		t.done++
		t.progress(float64(t.done) / float64(t.jobs))
	})
	means := make([]model, len(models))
	for job, m := range found {
		mean := &means[job%len(models)]
		mean.sigma += m.sigma / float64(len(tiles))
		mean.base += m.base / float64(len(tiles))
		mean.growth += m.growth / float64(len(tiles))
		mean.weight += 1 / m.weight / float64(len(tiles))
	}
	for channel := range means {
		means[channel].weight = 1 / means[channel].weight
	}
	return means
}

// keep adds a restored tile's share to the result.
func (t *tiling) keep(r *restorer, channel int, part tile) {
	across := part.across.share
	faded := make([]float32, len(across))
	for y, share := range part.down.share {
		from, to := (r.top+y)*r.sharp.w+r.left, (part.down.from+y)*t.source.w+part.across.from
		vec.Mul(faded, across, r.sharp.pix[from:])
		vec.Axpy(t.result.Picture.Planes[channel][to:][:len(across)], share*t.source.span, faded)
		lower(t.result.Fit[to:][:len(across)], r.noise.Weights[from:])
	}
}
