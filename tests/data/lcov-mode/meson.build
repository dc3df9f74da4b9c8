project('shapes', 'cpp')
test('main', executable('main', 'main.cpp', 'shape.cpp'))
