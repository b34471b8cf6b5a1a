package bayes

type accelerator struct{}

func newAccelerator(*loop) *accelerator { return nil }

func (*accelerator) before() bool { return false }
