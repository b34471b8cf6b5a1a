package release

import (
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/match"
)

var some, labelOf = english.Some, match.Label
