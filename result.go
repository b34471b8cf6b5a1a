package retrodict

// Result is an estimate of x and what the method learned on the way.
type Result struct {
	Method     string
	Converged  bool
	Iterations int

	// X is the estimate, in the order of M's columns.
	X []float64
	// Posterior gives intervals. It is nil for methods that have none.
	Posterior Posterior
	// Draws holds a sampling method's draws as they were made. [Result.Draw] gives them as the intervals see them.
	Draws *Draws
	// PriorSpread and Spread hold, for a map, the deviation of each unknown before and after the readings: that of its
	// logarithm, or with AllowNegative of the unknown itself. 1 − Spread/PriorSpread is how much the readings narrowed it.
	PriorSpread, Spread []float64
	// Ratios has one entry for each of Problem.Ratios, or none from a method that does not judge them.
	Ratios []RatioEvidence

	// Fitted holds the p modelled readings: M·X, plus Background.
	Fitted []float64
	// Background holds the background under each reading, when the problem asks for one.
	Background []float64
	// Visibility says how well each unknown is seen: the signal-to-noise ratio that the readings would
	// show if a typical active step of the estimate were released there. It is nil for an Operator.
	Visibility []float64
	// Unseen lists the unknowns whose Visibility is under [Noticed]. Their own intervals have no upper end.
	// The default method gives them their first guess, or 0, and takes them as fixed in the intervals of sums.
	Unseen []int
	// Unexplained lists the detections that no release could cause: their rows of M are empty, and they
	// stand clear of the background and of the scatter in such rows.
	Unexplained []int
	// Faulty lists the readings that the method set aside.
	Faulty []int

	// Learned names what the method chose or measured, such as "alpha", "noise_sd", "elbo" or "rhat".
	Learned map[string]float64
	// Traces show how the method converged.
	Traces []Trace
	// Warnings are what the user should know before relying on the estimate.
	Warnings []Warning

	guess []float64
}

// RatioEvidence says what decided a ratio.
type RatioEvidence struct {
	// FromData is false when the answer mostly repeats the given range, or is held in by one of its ends.
	FromData bool
}

// Trace is one quantity over the iterations, or over the draws of one chain.
type Trace struct {
	Name   string
	Values []float64
}

// Warning is a caveat with a stable code for programs and a message for people.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}
