//! `indelta._native.pairwise`: distances of one pair, or into a matrix.

#[pyo3::pymodule(submodule)]
pub mod pairwise {
    use std::collections::HashMap;
    use std::sync::Arc;

    use indelta_core::corpus::Symbol;
    use indelta_core::driver::matrix;
    use indelta_core::kernels::minplus::SHORT;
    use indelta_core::measure::Measure;
    use indelta_core::simd;
    use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
    use pyo3::exceptions::PyTypeError;
    use pyo3::prelude::*;
    use pyo3::types::PyString;

    use crate::corpus::Sides;
    use crate::measures::Engine;
    use crate::run::Run;

    #[pyfunction]
    fn fill(engine: &Engine, sides: Sides, out: &Bound<'_, PyAny>, run: &Run) -> PyResult<()> {
        let job = sides.job();
        macro_rules! fill_if_array_of {
            ($($element:ty),*) => {$(
                if let Ok(array) = out.cast::<PyArray1<$element>>() {
                    let mut array = array.try_readwrite()?;
                    let cells = array.as_slice_mut()?;
                    return run.watch_unless(job.is_brief(), out.py(), |control| {
                        matrix::fill(job, &*engine.0, simd::active().1, cells, control)
                    });
                }
            )*};
        }
        fill_if_array_of!(f64, f32, u8, u16, u32, u64, i8, i16, i32, i64);
        Err(PyTypeError::new_err("distances need an array of floats or integers"))
    }

    #[derive(FromPyObject)]
    enum Floats<'py> {
        Single(PyReadonlyArray1<'py, f32>),
        Double(PyReadonlyArray1<'py, f64>),
    }

    /// Every value after a comma, in the fewest digits that read back exactly.
    #[pyfunction]
    fn csv_row(values: Floats) -> String {
        fn format<F: numpy::Element + ryu::Float>(values: PyReadonlyArray1<F>) -> String {
            let mut digits = ryu::Buffer::new();
            let append =
                |line: String, &value| line + "," + digits.format(value).trim_end_matches(".0");
            values.as_array().iter().fold(String::new(), append)
        }
        match values {
            Floats::Single(values) => format(values),
            Floats::Double(values) => format(values),
        }
    }

    /// Scores two short strings without touching the heap.
    #[pyclass(frozen)]
    struct ShortPairs {
        measure: Arc<dyn Measure>,
        /// The symbol of each listed character, by code point.
        listed: Vec<Option<Symbol>>,
        /// `None` if the alphabet is closed.
        first_unlisted: Option<Symbol>,
    }

    #[pymethods]
    impl ShortPairs {
        #[new]
        fn new(
            engine: &Engine,
            characters: HashMap<char, Symbol>,
            first_unlisted: Option<Symbol>,
        ) -> Self {
            let last = characters.keys().copied().max().unwrap_or_default();
            let symbol = |point| characters.get(&char::from_u32(point)?).copied();
            let listed = (0..=u32::from(last)).map(symbol).collect();
            Self { measure: engine.0.clone(), listed, first_unlisted }
        }

        /// `None` leaves the pair, and any error about it, to the general path.
        #[pyo3(signature = (x, y, /))]
        fn distance(&self, x: &Bound<'_, PyAny>, y: &Bound<'_, PyAny>) -> Option<f64> {
            let mut room = ([0; SHORT], [0; SHORT]);
            self.measure.short_pair(self.encode(x, &mut room.0)?, self.encode(y, &mut room.1)?)
        }
    }

    impl ShortPairs {
        fn encode<'a>(&self, text: &Bound<PyAny>, room: &'a mut [Symbol]) -> Option<&'a [Symbol]> {
            let mut length = 0;
            for character in text.cast::<PyString>().ok()?.to_str().ok()?.chars() {
                *room.get_mut(length)? = match self.listed.get(character as usize) {
                    Some(&Some(symbol)) => symbol,
                    _ => self.first_unlisted? + Symbol::from(character),
                };
                length += 1;
            }
            Some(&room[..length])
        }
    }
}
