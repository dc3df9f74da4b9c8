package shapes

func Area(kind string, size int) int {
	if size < 0 {
		return 0
	}
	switch kind {
	case "square":
		return size * size
	case "line":
	default:
		size = -1
	}
	return size
}

func Unused() int {
	return 1
}
