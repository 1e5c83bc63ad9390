//! The ways in which what an agent reports can show that the guard was not obeyed.

words! {
    /// Enforcement failed. It is stored in the outcome's receipt, when the agent reports the call.
    Contradiction {
        /// The agent was told no, and the call ran.
        DeniedButRan,
        /// The call needed a person, and it ran although it was refused, or with no sign that
        /// anyone was asked.
        HeldButRan,
        /// The call ran, and the hook was never asked about it.
        RanUndecided,
    }
}

impl Contradiction {
    pub fn summary(self) -> &'static str {
        match self {
            Self::DeniedButRan => "a denied call ran",
            Self::HeldButRan => "a held call ran without approval",
            Self::RanUndecided => "a call ran with no decision",
        }
    }
}
