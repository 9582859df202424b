//! From text and tables to integer codes, and the reshaping of rows of codes.

pub mod codes;
pub mod rows;
pub mod text;
