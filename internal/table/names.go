package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column says about its rows.
type role uint8

const (
	// unknown columns of numbers make up a matrix.
	unknown role = iota
	value
	station
	lon
	lat
	height
	start
	end
	// moment is a date or a time that does not say whether it begins the sample.
	moment
	duration
	sigma
	limit
	// flag marks the readings that are bounds.
	flag
	medium
	species
	unit
	// remark columns are left out, but for a lone < or > in them.
	remark
	roles
)

// splitUnit cuts "Activity (Bq/m3)" into its name and its unit.
func splitUnit(header string) (name, unit string) {
	if at := strings.IndexAny(header, "(["); at > 0 {
		return header[:at], strings.Trim(header[at:], "()[] ")
	}
	for _, mark := range [...]string{" in ", " / ", ", "} {
		if name, unit, found := strings.Cut(header, mark); found {
			return name, unit
		}
	}
	if name, found := strings.CutSuffix(header, "%"); found {
		return name, "%"
	}
	return header, ""
}

// camelHump finds where a word begins in "sampleStartTime".
var camelHump = regexp.MustCompile(`([a-z]{2})([A-Z])`)

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// roleOf returns the role that a header names. It is not exact when only one of the header's words does.
func roleOf(header string) (r role, exact bool) {
	if namesAxis(header) {
		return unknown, false
	}
	if header == "<" || header == ">" || header == "</>" || header == "<>" {
		return flag, true
	}
	if len(header) > 80 || header == "" || header[0] >= '0' && header[0] <= '9' && len(header) > 9 {
		return unknown, false
	}
	name, stated := splitUnit(header)
	words := wordsOf(name)
	if strings.Contains(strings.Join(wordsOf(stated), ""), "sl") && slices.Contains(words, "height") {
		return remark, true // above sea level, which says nothing of the height above the ground
	}
	if r := exactRole(strings.Join(words, "")); r != unknown {
		return r, true
	}
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"utc", "gmt", "z", "deg", "degrees", "dd", "of", "sample", "sampling", "collection", "period"}, word)
	})
	if r := exactRole(strings.Join(words, "")); r != unknown {
		return r, true
	}
	if slices.ContainsFunc(words, isClerical) && slices.ContainsFunc(words, func(word string) bool {
		return word == "at" || word == "on" || slices.Contains([]role{moment, start, end, duration}, exactRole(word))
	}) {
		return remark, true
	}
	// "Station latitude" is a latitude, and "uncertainty of activity" an uncertainty.
	for _, r := range [...]role{unit, limit, sigma, flag, lon, lat, end, start, duration, value} {
		if slices.ContainsFunc(words, func(word string) bool {
			return len(word) > 2 && word != "from" && word != "long" && exactRole(word) == r
		}) {
			return r, false
		}
	}
	return unknown, false
}

// isClerical reports whether a word speaks of what was done with a sample after it was taken.
func isClerical(word string) bool {
	return slices.ContainsFunc([]string{"upload", "receiv", "receipt", "creat", "updat", "modif", "sent", "transmi", "submi", "insert", "import", "export",
		"process", "analy", "counting", "counted", "report", "publi", "entered", "validat", "download", "ingest", "server", "sync"},
		func(stem string) bool { return strings.HasPrefix(word, stem) })
}

func exactRole(name string) role {
	switch name {
	case "value", "values", "val", "y", "reading", "readings", "measurement", "measurements", "measured", "measuredvalue", "meas",
		"observed", "observation", "observations", "obs", "result", "concentration", "conc", "airconcentration", "activity",
		"activityconcentration", "dose", "doserate", "deposition", "estimate", "messwert", "wert", "valeur", "valor":
		return value
	case "station", "stations", "stationid", "stationname", "stationcode", "stationno", "stationnumber", "stn", "stnid", "site", "siteid",
		"sitename", "sitecode", "location", "locationid", "locationname", "locality", "receptor", "sensor", "sensorid", "detector", "place", "entity":
		return station
	case "lon", "long", "lng", "longitude", "longitudes", "lons":
		return lon
	case "lat", "latitude", "latitudes", "lats":
		return lat
	case "height", "heights", "heightm", "heightagl", "heightmagl", "heightaboveground", "agl", "magl", "zagl", "hgt", "inletheight", "intakeheight",
		"sensorheight", "receptorheight", "measurementheight":
		return height
	case "kind", "medium", "sampletype", "measurementtype", "quantity":
		return medium
	case "start", "starttime", "startdate", "startdatetime", "startdateandtime", "timestart", "datestart", "tstart", "begin", "begintime",
		"begindate", "from", "datefrom", "timefrom", "fromdate", "fromtime", "started", "collectstart",
		"von", "beginn", "anfang", "debut", "début", "inicio", "dateon", "timeon":
		return start
	case "end", "endtime", "enddate", "enddatetime", "enddateandtime", "timeend", "dateend", "tend", "stop", "stoptime", "stopdate", "finish",
		"to", "dateto", "timeto", "todate", "totime", "until", "ended", "collectstop",
		"bis", "ende", "fin", "dateoff", "timeoff":
		return end
	case "time", "times", "date", "datetime", "dateandtime", "timestamp":
		return moment
	case "duration", "dur":
		return duration
	case "sigma", "σ", "1sigma", "2sigma", "1σ", "2σ", "uncertainty", "unc", "uncert", "error", "err", "sd", "std", "stdev", "stddev",
		"standarddeviation", "standarderror", "standarduncertainty", "stderr":
		return sigma
	case "limit", "detectionlimit", "limitdetection", "detlimit", "lod", "lld", "dl", "mdl", "mda", "mdc", "mdcvalue", "mdavalue":
		return limit
	case "flag", "qualifier", "below", "belowlimit", "belowlod", "belowdetectionlimit", "censored", "lessthan", "nondetect", "above", "abovelimit", "saturated":
		return flag
	case "species", "nuclide", "radionuclide", "isotope", "pollutant", "metric":
		return species
	case "unit", "units":
		return unit
	case "index", "row", "unnamed0", "comment", "comments", "note", "notes", "remark", "remarks":
		return remark
	}
	return unknown
}

// Names of the arrays that describe readings in a file of several arrays, as [ArrayRole] returns them.
const (
	Value   = "value"
	Station = "station"
	Lon     = "lon"
	Lat     = "lat"
	Height  = "height"
	Start   = "start"
	End     = "end"
	Times   = "times"
	Sigma   = "sigma"
	Limit   = "limit"
	Medium  = "kind"
	Species = "species"
	Unit    = "unit"
)

// ArrayRole returns what an array would hold if it were a column with this name, or "".
func ArrayRole(name string) string {
	if r, exact := roleOf(name); exact {
		return [roles]string{value: Value, station: Station, lon: Lon, lat: Lat, height: Height, start: Start, end: End, moment: Times, sigma: Sigma, limit: Limit,
			medium: Medium, species: Species, unit: Unit}[r]
	}
	return ""
}
