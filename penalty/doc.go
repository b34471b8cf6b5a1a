// Package penalty solves y = Mx + e by penalised least squares:
//
//	minimise Σᵢ ((y − Mx)ᵢ/σᵢ)² + α·Σⱼ |xⱼ − x⁰ⱼ|ᵖ
//
// σ is the readings' Sigma, or 1, and x⁰ is the first guess, or 0. In every method but [OLS], the ratio
// ranges are hard constraints, and so is x ≥ 0 unless the problem allows negative values. Convex problems are
// solved to optimality, and zeros are exact. A background is fitted without a penalty, and a reading below its
// detection limit counts as half of that limit. No method here gives intervals or takes an ensemble.
//
// The methods are run by [retrodict.Solve]. A matrix is read a block of rows at a time, a large sparse one stays
// sparse, and an operator is used only by its products, from one goroutine at a time.
//
// [Multiplicative] is a small model of another kind, y = x₁·x₂, with a preference for whole numbers.
package penalty
