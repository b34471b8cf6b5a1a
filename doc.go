// Package retrodict recovers causes from their measured effects: x from y = Mx + e.
//
// A [Problem] holds the data, a [Method] is a way to solve it, [Settings] bound the work, and [Solve]
// returns a [Result]. Package bayes has the methods that learn their own priors and give intervals,
// and package penalty has penalised least squares. Packages release, forecast, locate, deblur and tomo each wrap one task.
package retrodict
