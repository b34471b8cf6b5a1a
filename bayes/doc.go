// Package bayes estimates x together with its prior and the noise, and gives intervals.
//
// [Auto] is the default method for releases. [Ridge], [ARD], [LSAPC] and [LSAPCi] are one variational loop
// with different links and groups of precisions, and [Gibbs] samples their model without approximation.
package bayes
